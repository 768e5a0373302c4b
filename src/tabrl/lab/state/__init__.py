"""What one page of the lab knows and can do. Nothing here touches a widget."""
