"""The frames that the node smooths, and the tf lookups that their targets need."""
