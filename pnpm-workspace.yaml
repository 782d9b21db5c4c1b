packages:
  - packages/*
engineStrict: true
# msgpackr's optional accelerator is native code, which core must not load.
ignoredOptionalDependencies:
  - msgpackr-extract
# Its binary comes in a package of its own; the script only checks it.
ignoredBuiltDependencies:
  - esbuild
