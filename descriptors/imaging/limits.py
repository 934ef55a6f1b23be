"""How large a file may be."""

MAX_BYTES = 512 * 2**20
MAX_PIXELS = 256_000_000
MAX_FRAMES = 5000
