"""`report.html`: one file that opens offline, with the cases behind every figure inside it."""
