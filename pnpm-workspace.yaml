packages:
  - packages/*
engineStrict: true
# msgpackr's optional accelerator is native code, which core must not load.
ignoredOptionalDependencies:
  - msgpackr-extract
