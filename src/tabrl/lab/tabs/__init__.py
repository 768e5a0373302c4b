"""The widgets of each tab."""
