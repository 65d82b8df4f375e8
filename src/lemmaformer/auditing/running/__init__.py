"""What drives a foreign model: its copy, its inputs, and the record of its layers."""
