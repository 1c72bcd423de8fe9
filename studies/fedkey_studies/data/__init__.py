"""The studies' data sets, and how their examples are dealt to users."""
