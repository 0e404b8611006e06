"""The record of one instruction, as a web page."""
