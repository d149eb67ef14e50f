"""Subscriptions and publishers that the tick uses directly, without the executor."""
