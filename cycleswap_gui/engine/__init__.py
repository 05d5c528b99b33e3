"""The computing. It knows roles and tasks, never a data set's columns, and never imports Qt."""
