from procrastinate import RetryStrategy

# After 3, 9, 27 seconds and so on: about nine hours in all, to outlast an outage.
RETRY = RetryStrategy(max_attempts=9, exponential_wait=3)
