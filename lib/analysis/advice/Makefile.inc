exampledir = $(docdir)/examples
dist_example_DATA = examples/heat.c
