"""The descriptors and metrics that come with imgsim, loaded by entry point like any other."""
