exampledir = $(docdir)/examples
dist_example_DATA = \
	examples/controller.c \
	examples/heat.c \
	examples/matmul.f90 \
	examples/particles.f90
