# Where Linux keeps fm's libraries. libcurl is loaded on first use, so only its headers are needed.

LUA ?= lua5.4
BUSTED ?= $(shell command -v busted 2>/dev/null)
PACKAGES := lua5.4-cjson lua5.4 libuv ncursesw zlib yaml-0.1

PORT_FLAGS := -D_GNU_SOURCE -pthread -ffunction-sections -fdata-sections \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(PACKAGES) libcurl 2>/dev/null))
# The parts of a library that fm uses cost less memory than mapping all of it, so these are linked in
# where the system has their archives, unless pkg-config has other copies in mind. `make clean all
# ARCHIVES=` leaves them all shared.
ELSEWHERE := $(strip $(shell pkg-config --libs-only-L $(PACKAGES) 2>/dev/null))
ARCHIVES ?= $(if $(ELSEWHERE),,lua5.4-cjson lua5.4 uv ncursesw tinfo yaml z)
archive = $(filter /%,$(foreach name,lib$(1).a lib$(1)_a.a,$(shell $(CC) -print-file-name=$(name))))
library = $(firstword $(if $(filter $(1),$(ARCHIVES:%=-l%)),$(call archive,$(1:-l%=%))) $(1))
PORT_LIBS := -Wl,--as-needed -Wl,--gc-sections -static-libstdc++ -static-libgcc \
	$(foreach flag,$(shell pkg-config --libs $(PACKAGES) 2>/dev/null),$(call library,$(flag))) -pthread -ldl -lm
# busted's own C modules find Lua in the test host.
EXPORT_SYMBOLS := -Wl,-E
