"""Compile a lesson's private half into a bank. `bank_cache` runs this, in a process of its own."""
