from imgsim_colour_grid import ColourGrid, WorstCell

from imgsim_site.sdk import DescriptorConformance, MetricConformance


class TestColourGrid(DescriptorConformance):
    descriptor = ColourGrid()


class TestWorstCell(MetricConformance):
    metric = WorstCell()
    descriptor = ColourGrid()
