set(JALDI_SANITIZE "" CACHE STRING "Value of -fsanitize, such as address,undefined or thread")

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fvect-cost-model=dynamic -DNDEBUG")
add_link_options(LINKER:--as-needed)

# -fwrapv and -ffp-contract=off: arithmetic wraps and rounds as Java's does.
# -fno-strict-aliasing: columns are moved by width, whatever their type.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -fwrapv -ffp-contract=off
                    -fno-strict-aliasing)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_compile_options(-march=x86-64-v2 -mtune=generic)
endif()

# The same objects go into the command and the shared library. Hidden symbols cannot be interposed, so the
# compiler inlines and addresses them as it does in an executable.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The loader looks for each symbol in one library after another, so those that have most of them come first.
function(jaldi_standard_libraries_first target)
  if(NOT JALDI_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--push-state,--no-as-needed,-lstdc++,-lc,--pop-state)
  endif()
endfunction()

if(JALDI_SANITIZE)
  add_compile_options(-fsanitize=${JALDI_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${JALDI_SANITIZE})
  add_compile_definitions(JALDI_SANITIZED)
endif()
if(JALDI_SANITIZE MATCHES address)
  add_compile_options(-include ${CMAKE_CURRENT_LIST_DIR}/plain_abseil.h)
endif()
