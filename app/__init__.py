"""The Interface: reads text, selects sentences and presents them. It never imports torch."""
