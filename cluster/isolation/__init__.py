"""Child processes that compute, so that a method cannot take a worker down."""
