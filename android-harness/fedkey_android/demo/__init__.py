"""`make android-demo`, and the aggregator and simulated devices that the tests share with it."""
