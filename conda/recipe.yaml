# rattler-build build -r conda -c conda-forge, with ARCHIVE set to what scripts/release prints.
# conda-forge has neither Zydis nor libiberty, so the package is the archive, with its libraries.
package:
  name: ccprof
  version: 0.1.0

source:
  path: ${{ env.get("ARCHIVE") }}

build:
  number: 0
  script: cp -R bin include lib share "$PREFIX"
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28
    # For the rewrites of `ccprof tune`. The second has the headers that are built into the first.
    - libclang13 19.*
    - clang-19

tests:
  - script: ccprof record -- true

about:
  summary: Says why a C, C++ or Rust build is slow
  license: MIT
  license_file:
    - share/doc/ccprof/LICENSE
    - share/doc/ccprof/licences/
