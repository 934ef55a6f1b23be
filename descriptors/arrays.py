"""Names for the array types that pass between modules."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs return arrays of any dtype, so docstrings state dtype and shape.
Array = NDArray[Any]
Size = tuple[int, int]  # width, height
Box = tuple[int, int, int, int]  # left, top, right, bottom; the last two exclusive
