import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where Dask's files may be, weakest first. The active Python environment stands in for `sys.prefix`. */
export function searchPaths(env: NodeJS.ProcessEnv): string[] {
  const prefix = env.VIRTUAL_ENV || env.CONDA_PREFIX;
  const home = env.HOME || homeOfUser();
  const paths = [
    env.DASK_ROOT_CONFIG || "/etc/dask",
    prefix && join(prefix, "etc", "dask"),
    home && join(home, ".config", "dask"),
    env.DASK_CONFIG,
  ].flatMap((path) => (path ? [resolve(path)] : []));
  return paths.filter((path, index) => paths.lastIndexOf(path) === index);
}

function homeOfUser(): string | undefined {
  try {
    return homedir();
  } catch {
    // A container may run as a user that has no entry in /etc/passwd.
    return undefined;
  }
}
