# In a portable build (see portable.mk), the libraries are compiled from source and linked in.
ifdef ZIG_TARGET

IS_LINUX := $(findstring linux,$(ZIG_TARGET))

LIBRARY_INCLUDES := -isystem $(LIBRARY_SOURCES)/include -DPCRE2_STATIC -DUTF8PROC_STATIC
ifdef IS_LINUX
SYSTEM_LIBS := -lm
else
SYSTEM_LIBS := -Lpackaging/portable -liconv
SHARED := -shared -Wl,-install_name,@rpath/reflect.dylib
endif
EXTENSION_LIBS := $(SYSTEM_LIBS)
PROGRAM_LIBS := $(SYSTEM_LIBS)
POSTGRES_LIBS := -ldl

SOURCES_sqlite := deps/sqlite3/sqlite3.c
FLAGS_sqlite := -DSQLITE_THREADSAFE=2 -DHAVE_USLEEP $(if $(IS_LINUX),-DHAVE_FDATASYNC) \
	$(addprefix -DSQLITE_,ENABLE_FTS5 ENABLE_MATH_FUNCTIONS ENABLE_DBSTAT_VTAB SECURE_DELETE USE_URI \
	LIKE_DOESNT_MATCH_BLOBS MAX_VARIABLE_NUMBER=250000)

SOURCES_pcre2 := $(patsubst %,src/pcre2_%.c,auto_possess chartables compile config context error \
	extuni find_bracket jit_compile match match_data newline ord2utf pattern_info script_run \
	string_utils study substitute substring tables ucd valid_utf xclass)
FLAGS_pcre2 := -DHAVE_CONFIG_H -DPCRE2_CODE_UNIT_WIDTH=8 -DHAVE_MEMMOVE -DSUPPORT_UNICODE \
	-DSUPPORT_JIT -DPCRE2_STATIC

SOURCES_expat := $(patsubst %,expat/lib/xml%.c,parse role tok)
FLAGS_expat := -I$(LIBRARY_SOURCES)/expat/expat/lib -DBYTEORDER=1234 -DXML_DTD -DXML_NS \
	-DXML_CONTEXT_BYTES=1024 $(if $(IS_LINUX),-DHAVE_SYSCALL_GETRANDOM -DXML_DEV_URANDOM, \
	-DHAVE_ARC4RANDOM_BUF)

SOURCES_utf8proc := utf8proc.c
FLAGS_utf8proc := -DUTF8PROC_STATIC

# Defining its guard leaves out local-link.h, whose aliases Mach-O lacks.
SOURCES_libmd := src/sha2.c src/sha256hl.c
FLAGS_libmd := -I$(LIBRARY_SOURCES)/libmd/src -I$(LIBRARY_SOURCES)/libmd/include -DHAVE_UNISTD_H -DLIBMD_LOCAL_LINK_H

# On macOS the UUID functions are the system's.
SOURCES_util-linux := $(if $(IS_LINUX),lib/randutils.c \
	$(patsubst %,libuuid/src/%.c,gen_uuid pack unpack unparse))
FLAGS_util-linux := -I$(LIBRARY_SOURCES)/util-linux/include -D_GNU_SOURCE $(addprefix -DHAVE_,ERR_H JRAND48 \
	LOFF_T MEMPCPY NANOSLEEP PROGRAM_INVOCATION_SHORT_NAME STDLIB_H STRNDUP STRNLEN SYS_FILE_H \
	SYS_SYSCALL_H SYS_SYSMACROS_H SYS_TIME_H TLS UNISTD_H USLEEP)

LIBRARY_OBJECTS := $(TOOLS)/library-objects/$(ZIG_TARGET)
objects_of = $(foreach name,$(1),$(SOURCES_$(name):%.c=$(LIBRARY_OBJECTS)/$(name)/%.o))
EXTENSION_LIBRARIES := $(call objects_of,pcre2 expat utf8proc util-linux)

$(EXTENSION): $(EXTENSION_LIBRARIES)
$(BUILD)/reflect $(BUILD)/reflect-mcp: $(call objects_of,sqlite libmd) $(EXTENSION_LIBRARIES)

$(LIBRARY_OBJECTS)/%.o: $(LIBRARY_SOURCES)/%.c $(LIBRARY_SOURCES)/fetched
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(CFLAGS) -DNDEBUG -w -fPIC -fvisibility=hidden $(FLAGS_$(firstword $(subst /, ,$*))) -c -o $@ $<

ifneq ($(findstring musl,$(ZIG_TARGET)),)
FAST_MEMORY := $(call linked,packaging/portable/fast_memory.c)
$(BUILD)/reflect $(BUILD)/reflect-mcp: $(FAST_MEMORY)
$(FAST_MEMORY): LIBRARY_INCLUDES += -fno-builtin
endif

$(BUILD)/reflect-postgres: $(call linked,packaging/portable/libpq_loader.c)
$(call linked,$(POSTGRES_SOURCES)): LIBRARY_INCLUDES += -include $(BUILD)/generated/libpq_calls.h
$(call linked,$(POSTGRES_SOURCES)): $(BUILD)/generated/libpq_calls.h

$(BUILD)/generated/libpq_calls.h: $(POSTGRES_SOURCES)
	@mkdir -p $(@D)
	@{ printf '#include %s\n' '<libpq-fe.h>' '"packaging/portable/libpq_loader.h"' && \
		grep -ohw 'PQ[a-z][A-Za-z]*' $^ | sort -u | \
		sed 's/.*/#define &(...) LIBPQ_FUNCTION(&)(__VA_ARGS__)/'; } >$@

endif
