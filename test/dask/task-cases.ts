// What must hold on every release of Dask that takes tasks from Node.
import { type Client, connectClient, Future } from "@commyard/dask";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { type DaskCluster, startDaskCluster } from "../support/dask-cluster.ts";

export interface Scene {
  cluster: DaskCluster;
  client: Client;
  /** A task whose value is a Python expression. */
  evaluate(expression: string, kwargs?: Record<string, unknown>): Promise<Future>;
}

/** One scheduler and one worker, of two threads, for the whole file. */
export function useCluster(executable: () => string): Scene {
  const scene = {
    evaluate: (expression, kwargs) =>
      scene.client.submit("sample_tasks.evaluate", [expression], { kwargs }),
  } as Scene;
  beforeAll(async () => {
    const workerFlags = ["--name=only", "--resources=TOKEN=1"];
    scene.cluster = await startDaskCluster({ executable: executable(), workerFlags });
    scene.client = await connectClient(scene.cluster.address);
  });
  afterAll(async () => {
    await scene.client?.close();
    await scene.cluster?.stop();
  });
  return scene;
}

export function taskCases(scene: Scene) {
  const run = async (...call: Parameters<Client["submit"]>) =>
    (await scene.client.submit(...call)).result();
  const statesOf = async (...futures: Future[]) => {
    const keys = futures.map(({ key }) => key);
    return Object.values(
      (await scene.client.scheduler.call("get_task_status", { keys })) as object,
    );
  };

  describe("tasks", () => {
    test("an SVD of a scattered matrix comes back by field", async () => {
      const matrix = { data: Float64Array.of(3, 0, 0, 0, 2, 0), shape: [2, 3], dtype: "<f8" };
      const args = [await scene.client.scatter(matrix)];
      expect(
        await run("numpy.linalg.svd", args, { kwargs: { full_matrices: false } }),
      ).toMatchObject({
        U: { shape: [2, 2] },
        S: Float64Array.of(3, 2),
        Vh: { shape: [2, 3] },
      });
    });

    test("map gives a Future for each item, and Futures are arguments at any depth", async () => {
      const roots = await scene.client.map("math.sqrt", new Set([4, 9]));
      const nested = { deep: [new Map([[["k", 1], roots]])] };
      expect(await run("sample_tasks.describe", [nested], { kwargs: { first: roots[0] } })).toBe(
        "(({'deep': [{('k', 1): [2.0, 3.0]}]},), {'first': 2.0})",
      );
      expect(roots.map(({ status }) => status)).toEqual(["finished", "finished"]);
    });

    test("a task's exception has its type, its traceback and its cause, also for a dependent", async () => {
      const failing = await scene.client.submit("sample_tasks.parse", ["x"]);
      const failure = {
        code: "ERR_REMOTE",
        message: expect.stringContaining("LookupError: no number in x"),
        cause: {
          type: "LookupError",
          exception: "LookupError('no number in x')",
          traceback: expect.stringMatching(
            /ValueError: invalid .*sample_tasks.py", line \d+, in parse\nLookupError/s,
          ),
        },
      };
      await expect(failing.result()).rejects.toMatchObject(failure);
      await expect(run("builtins.abs", [failing])).rejects.toMatchObject(failure);
      expect(failing.status).toBe("error");
    });

    test("a key, retries, workers and resources all apply", async () => {
      const options = { key: ["flaky", 1], retries: 2, workers: ["only"], resources: { TOKEN: 1 } };
      const flaky = await scene.client.submit("sample_tasks.succeed_at", [3, "flaky"], options);
      expect([flaky.key, await flaky.result()]).toEqual([["flaky", 1], 3]);

      const elsewhere = await scene.client.submit("os.getpid", [], { workers: ["absent"] });
      const greedy = await scene.client.submit("os.getpid", [], { resources: { TOKEN: 2 } });
      await expect.poll(() => statesOf(elsewhere, greedy)).toEqual(["no-worker", "no-worker"]);
    });

    test("tasks of higher priority run first, and are yielded as they finish", async () => {
      const { client } = scene;
      const resources = { TOKEN: 1 };
      const blocker = await client.submit("sample_tasks.wait_at", ["priority"], { resources });
      await vi.waitUntil(() => run("sample_tasks.evaluate", ["'priority' in gates"]), 20_000);
      const futures = await Promise.all(
        [1, 3, 2].map((priority) =>
          client.submit("builtins.abs", [priority], { priority, resources }),
        ),
      );
      await expect.poll(() => statesOf(...futures)).toEqual(futures.map(() => "processing"));
      await run("sample_tasks.open_gate", ["priority"]);
      const order = [];
      for await (const future of client.asCompleted([...futures, blocker]))
        order.push(await future.result());
      expect(order).toEqual(["priority", 3, 2, 1]);
    });

    test("cancelling reaches dependents, also through a released one, and frees the keys", async () => {
      const { client } = scene;
      const first = await client.submit("os.getpid", [], { workers: ["absent"] });
      const middle = await client.submit("builtins.abs", [first]);
      const last = await client.submit("builtins.abs", [middle]);
      middle.release();
      const waiting = expect(last.result()).rejects.toMatchObject({ code: "ERR_ABORTED" });
      first.cancel();
      await waiting;
      expect([first.status, last.status]).toEqual(["cancelled", "cancelled"]);
      await expect(client.submit("builtins.abs", [first])).rejects.toThrow("was cancelled");
      await run("os.getpid");
      expect(await statesOf(first, middle, last)).toEqual([null, null, null]);
    });

    test("a worker converts what Node cannot read, even while its threads are busy", async () => {
      const point = await scene.evaluate("[Point(np.int64(1), np.ones(20_000, 'f4'))]");
      await point.result();
      const busy = await scene.client.map("sample_tasks.wait_at", ["busy", "busy"]);
      await expect.poll(() => statesOf(...busy)).toEqual(["processing", "processing"]);
      expect(await point.result()).toEqual([{ x: 1, y: new Float32Array(20_000).fill(1) }]);
      expect(busy.map(({ status }) => status)).toEqual(["pending", "pending"]);
      // A plain call, since no thread is free: the function is a pickle of the name.
      const pickled = (text: string) => Buffer.from(text, "latin1");
      const msg = {
        op: "run",
        function: pickled("csample_tasks\nopen_gate\n."),
        args: pickled("(Vbusy\nt."),
      };
      await scene.client.scheduler.call("broadcast", { msg });
    });

    test("published datasets are listed and read", async () => {
      const publish = `[c := __import__("distributed").get_client(), c.publish_dataset(
        plain={"n": np.int64(2)}, futures=[c.submit(abs, -3, key=("published", 0))],
        lazy=__import__("dask").delayed(Point)(1, 2))] and None`;
      await (await scene.evaluate(publish)).result();
      const { client } = scene;
      expect(await client.listDatasets()).toEqual(["futures", "lazy", "plain"]);
      expect(await client.getDataset("plain")).toEqual({ n: 2 });
      const [future] = await client.getDataset<Future[]>("futures");
      expect([future instanceof Future, await future.result()]).toEqual([true, 3]);
      expect(await client.getDataset("lazy")).toEqual({ x: 1, y: 2 });
      await expect(client.getDataset("absent")).rejects.toThrow(
        'No dataset is published as "absent"',
      );
    });
  });
}
