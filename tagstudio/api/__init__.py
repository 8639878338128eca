"""The functions that `import tagstudio` offers. The command line calls the same ones."""

# Once it has freed a block this large, Linux's allocator keeps smaller ones for reuse. Otherwise it
# fetches each window's arrays from the system anew. The block is never touched, and costs nothing.
bytes(30 << 20)
