"""The functions that `import tagstudio` offers. The command line calls the same ones."""
