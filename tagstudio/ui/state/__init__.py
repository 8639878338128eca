"""What the panes share, and the jobs that change it. Nothing here draws."""
