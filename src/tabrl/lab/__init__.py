"""The browser lab. `state` holds what a page knows, as plain classes; `tabs` shows it; `server` serves it."""
