"""The benchmark's tasks, implemented with other tools."""
