"""Files and the Hub, as items."""
