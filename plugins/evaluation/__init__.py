"""The two publications' tests, run in memory on a folder of photos."""
