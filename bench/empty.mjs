// The baseline for start-up times: a module that does nothing.
export {};
