CPPFLAGS += $(shell pkg-config --cflags warpschool)
LDLIBS += $(shell pkg-config --libs warpschool)

dot: dot.c
