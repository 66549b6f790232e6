"""Every sentence and every table heading of a report, whatever its format."""
