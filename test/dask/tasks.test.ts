import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Opaque } from "@commyard/core";
import { connectClient, type Future } from "@commyard/dask";
import { Table, tableFromArrays } from "apache-arrow";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { dataPython, repositoryRoot } from "../support/deps.ts";
import { taskCases, useCluster } from "./task-cases.ts";

const scene = useCluster(() => process.env.COMMYARD_TEST_PYTHON ?? dataPython());
taskCases(scene);

const resultOf = async (expression: string, names?: Record<string, unknown>) =>
  (await scene.evaluate(expression, names)).result();
const gathered = async (expression: string) =>
  scene.client.gather(await scene.evaluate(expression));
const array = (data: ArrayBufferView, shape: number[], dtype: string) => ({ data, shape, dtype });
const never = () => scene.client.submit("os.getpid", [], { workers: ["absent"] });

describe("arguments", () => {
  test("arrive as Python's own types, and text stays text", async () => {
    const values = [
      [null, undefined, true, -1, 2 ** 40, -(2n ** 70n), 0.5, -0, Number.NaN],
      ["é'); import os #\n", Buffer.from("b"), new Date("2020-01-02T03:04:05.678Z")],
      [new Set([[1, "a"]]), { skipped: undefined, k: [] }, Int16Array.of(1), new Float32Array(0)],
    ];
    expect(await resultOf("[repr(row) for row in values]", { values })).toEqual([
      "[None, None, True, -1, 1099511627776, -1180591620717411303424, 0.5, -0.0, nan]",
      `["é'); import os #\\n", b'b', datetime.datetime(2020, 1, 2, 3, 4, 5, 678000, tzinfo=datetime.timezone.utc)]`,
      "[{(1, 'a')}, {'k': []}, array([1], dtype=int16), array([], dtype=float32)]",
    ]);
  });

  test("are read at the call", async () => {
    const job = { step: 0 };
    const futures = [0, 1].map((step) =>
      scene.client.submit("builtins.repr", [Object.assign(job, { step })]),
    );
    expect(await scene.client.gatherAll(await Promise.all(futures))).toEqual([
      "{'step': 0}",
      "{'step': 1}",
    ]);
  });

  test("large ones are scattered once, stay out of the graph, and go with their tasks", async () => {
    const { client } = scene;
    const calls = vi.spyOn(client.scheduler, "call");
    onTestFinished(() => calls.mockRestore());
    const weights = new Float64Array(100_000).fill(1);
    const rows = [...Array.from({ length: 20_000 }, (_, index) => index), await client.scatter(7)];
    const expression = "(type(rows).__name__, rows[-1], float(weights.sum()))";
    calls.mockClear();
    const futures = await client.map("sample_tasks.evaluate", [expression, expression], {
      kwargs: { weights, rows },
    });
    const scattered = calls.mock.calls
      .filter(([op]) => op === "scatter")
      .flatMap(([, args]) => [...(args!.data as Map<string, unknown>).keys()]);
    expect(scattered).toHaveLength(2);
    expect(await client.gatherAll(futures)).toEqual(futures.map(() => ["list", 7, 100_000]));
    const holders = () => client.scheduler.call("who_has", { keys: scattered }).then(Object.values);
    await expect.poll(holders).toEqual([[], []]);
  });

  test.each([
    [["len"], 'as in "numpy.linalg.svd"'],
    [["os.system('ls')"], "is not the name of a Python function"],
    [["math.sqrt", 4], "takes its arguments as an array"],
    [["math.sqrt", [{ a: [() => {}] }]], 'args[0]["a"][0]: it is a function'],
    [["math.sqrt", ["\ud800"]], "half of a surrogate pair"],
    [["math.sqrt", [new WeakMap()]], "an instance of WeakMap"],
    [["math.sqrt", [], { retry: 1 }], 'no option "retry"'],
    [["math.sqrt", [], { retries: 0.5 }], "retries to be a whole number"],
    [["math.sqrt", [], { workers: "only" }], "a list of workers"],
  ])("refuses submit with %j", async (call, message) => {
    await expect(scene.client.submit(...(call as [string]))).rejects.toThrow(message);
  });

  test("a function that does not exist fails its own task alone", async () => {
    const [absent, present] = await Promise.all(
      ["no_such.f", "os:getpid"].map((name) => scene.client.submit(name)),
    );
    await expect(absent.result()).rejects.toMatchObject({ cause: { type: "ModuleNotFoundError" } });
    expect(await present.result()).toBeGreaterThan(0);
  });

  test("a Future may come from another client, of another installed copy", async () => {
    const copy = mkdtempSync(join(repositoryRoot, "packages/dask/node_modules/.copy-"));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    for (const part of ["dist", "package.json"]) {
      cpSync(join(repositoryRoot, "packages/dask", part), join(copy, part), { recursive: true });
    }
    await using other = await (
      await import(join(copy, "dist/index.js"))
    ).connectClient(scene.cluster.address);
    const foreign: Future = await other.submit("math.sqrt", [16]);
    expect(await scene.client.gather(foreign)).toBe(4);
    expect(await resultOf("x + 1", { x: await other.submit("math.sqrt", [25]) })).toBe(6);
  });
});

describe("result()", () => {
  test.each([
    [
      "[np.int8(-1), np.uint64(2**64 - 1), np.float16(1.5), np.float32(0.25), np.True_, np.str_('é')]",
      [-1, 2n ** 64n - 1n, 1.5, 0.25, true, "é"],
    ],
    ["np.int64(7)", 7],
    ["(np.complex64(1 + 2j), 3j, 2**80)", [{ real: 1, imag: 2 }, { real: 0, imag: 3 }, 2n ** 80n]],
    [
      "[np.datetime64('1969-12-31T23:59:59.9995'), np.datetime64('2020-03'), np.datetime64('NaT', 's'), np.timedelta64(90, 's')]",
      [new Date(-1), new Date("2020-03-01"), null, 90_000],
    ],
    [
      "[datetime.date(99, 1, 2), datetime.datetime(2020, 1, 1, 12), datetime.timedelta(1)]",
      [new Date("0099-01-02"), new Date("2020-01-01T12:00Z"), 86_400_000],
    ],
    [
      "[datetime.datetime(2020, 7, 1, tzinfo=zone) for zone in (datetime.timezone(datetime.timedelta(hours=2)), zoneinfo.ZoneInfo('Europe/Paris'))]",
      [new Date("2020-06-30T22:00Z"), new Date("2020-06-30T22:00Z")],
    ],
    [
      "{'a': [{'w': np.arange(4, dtype='>i2').reshape(2, 2).T, 1: {None}}]}",
      {
        a: [
          new Map<unknown, unknown>([
            ["w", array(Int16Array.of(0, 2, 1, 3), [2, 2], "<i2")],
            [1, new Set([null])],
          ]),
        ],
      },
    ],
    [
      "[np.matrix([[1.0]]), [0, np.ones(1).view(Tagged)]]",
      [array(Float64Array.of(1), [1, 1], "<f8"), [0, Float64Array.of(1)]],
    ],
    [
      "np.ma.array([1.0, 2.0], mask=[0, 1])",
      { data: Float64Array.of(1, 2), mask: array(Uint8Array.of(0, 1), [2], "|b1") },
    ],
    [
      "np.rec.array([(1, (2, 3)), (4, (5, 6))], [('id', 'u1'), ('at', 'f4', 2)])",
      { id: Uint8Array.of(1, 4), at: array(Float32Array.of(2, 3, 5, 6), [2, 2], "<f4") },
    ],
    [
      "np.array([[1, 'a'], [None, np.int8(2)]], object)",
      [
        [1, "a"],
        [null, 2],
      ],
    ],
    [
      "{Point(1, 2): Box(Point(Colour.RED, range(2)), decimal.Decimal('0.10'))}",
      new Map([[[1, 2], { corner: { x: "red", y: [0, 1] }, size: "0.10" }]]),
    ],
    [
      "[pathlib.PurePath('/a'), pd.Timestamp('2020-01-01T01:00+01:00'), pd.NA, np.longdouble(2)]",
      ["/a", new Date("2020-01-01"), null, 2],
    ],
    [
      "np.array([['a', 'é'], ['', 'cc']])",
      [
        ["a", "é"],
        ["", "cc"],
      ],
    ],
    ["{'labels': [np.array(['a'])], 'n': 1}", { labels: [["a"]], n: 1 }],
    [
      "[pd.Timestamp('2020-01-01T12:00'), datetime.datetime(2020, 1, 1, 12), pd.Timedelta('1s'), pd.NaT]",
      [new Date("2020-01-01T12:00Z"), new Date("2020-01-01T12:00Z"), 1000, null],
    ],
    ["__import__('pydantic').create_model('User', age=int)(age=3)", { age: 3 }],
  ])("reads %s", async (expression, expected) => {
    expect(await resultOf(expression)).toEqual(expected);
  });

  test("keeps only what has no JavaScript twin as an Opaque, which can be an argument", async () => {
    const { third, n } = (await resultOf(
      "{'n': Point(1, 2), 'third': fractions.Fraction(1, 3)}",
    )) as Record<string, Opaque>;
    expect([n, third.typeName]).toEqual([{ x: 1, y: 2 }, "fractions.Fraction"]);
    expect(await resultOf("str(third * 2)", { third })).toBe("2/3");
  });

  test("a long list, and an array of several shards, each come in one frame", async () => {
    await using small = await connectClient(scene.cluster.address, {
      config: { limits: { frames: 4 } },
    });
    const calls = vi.spyOn(small.scheduler, "call");
    const large = await (
      await small.submit<Uint8Array>("numpy.ones", [2 ** 27 + 1, "u1"])
    ).result();
    const long = await (await small.submit<number[]>("builtins.eval", ["[1] * 50_000"])).result();
    expect([large.length, large.at(-1), long.length]).toEqual([2 ** 27 + 1, 1, 50_000]);
    expect(calls.mock.calls.map(([op]) => op)).not.toContain("gather");
  });

  test("names a result that cannot be sent", async () => {
    await expect(resultOf("[threading.Lock()]")).rejects.toThrow(
      "Could not serialize object of type",
    );
  });

  test("gives tables for pandas and pyarrow, and takes one as an argument", async () => {
    const table = tableFromArrays({ x: Float64Array.of(1, 2) });
    const frame = (await resultOf("table.to_pandas().assign(name=['a', 'b'])", { table })) as Table;
    const { inner } = (await resultOf("{'n': 1, 'inner': [0, table, pd.Series([5], name='s')]}", {
      table,
    })) as { inner: Table[] };
    const rowsOf = (each: Table) => each.toArray().map((row) => row.toJSON());
    expect(frame).toBeInstanceOf(Table);
    expect([frame, inner[1], inner[2]].map(rowsOf)).toEqual([
      [
        { x: 1, name: "a" },
        { x: 2, name: "b" },
      ],
      [{ x: 1 }, { x: 2 }],
      [{ s: 5n }],
    ]);
  });

  test("keeps an evenly spaced index as a column", async () => {
    const frame = "pd.DataFrame({'year': [2021, 2022, 2023], 'x': 0.5}).set_index('year')";
    const table = (await resultOf(frame)) as Table;
    expect([...table.getChild("year")!]).toEqual([2021n, 2022n, 2023n]);
  });

  test("reads torch tensors", async ({ skip }) => {
    if (!(await resultOf("importlib.util.find_spec('torch') is not None")))
      skip("this Python has no torch");
    expect(await resultOf("torch.ones(2, requires_grad=True)")).toEqual(Float32Array.of(1, 1));
    expect(
      await resultOf(
        "{'n': 1, 'm': [0, torch.nn.Parameter(torch.eye(2).T), torch.ones(1).bfloat16()]}",
      ),
    ).toEqual({
      n: 1,
      m: [0, array(Float32Array.of(1, 0, 0, 1), [2, 2], "<f4"), Float32Array.of(1)],
    });
  });

  test("calls that are ready together share requests", async () => {
    const calls = vi.spyOn(scene.client.scheduler, "call");
    onTestFinished(() => calls.mockRestore());
    const items = Array.from({ length: 200 }, (_, index) => index);
    const futures = await scene.client.map("builtins.abs", items);
    // Keys, unlike Futures, are looked up. That happens once, however they then finish.
    await using other = await connectClient(scene.cluster.address);
    const lookUps = vi.spyOn(other.scheduler, "call");
    await scene.client.variable("known").set(futures[0]);
    expect(await other.gatherAll(futures.map(({ key }) => key))).toEqual(items);
    expect(lookUps.mock.calls.map(([op]) => op)).toEqual(["get_task_status", "gather"]);
    await scene.client.gatherAll(futures);
    calls.mockClear();
    expect(await Promise.all(futures.map((future) => future.result()))).toEqual(items);
    expect(calls.mock.calls.map(([op]) => op)).toEqual(["gather"]);
  });
});

describe("gather", () => {
  test.each([
    [
      "{'r': {'loss': np.float64(0.5), 'w': np.ones(1)}}",
      { r: { loss: 0.5, w: Float64Array.of(1) } },
    ],
    ["memory_map()", Float64Array.of(2, 3)],
    ["[Point(1, 2), collections.Counter('aa')]", [[1, 2], { a: 2 }]],
    ["{'rows': [1, np.int64(2)]}", { rows: [1, expect.any(Opaque)] }],
  ])("reads %s", async (expression, expected) => {
    expect(await gathered(expression)).toEqual(expected);
  });

  test("takes no frame for each item of a nested list, and gets round the limit for a top one", async () => {
    await using small = await connectClient(scene.cluster.address, {
      config: { limits: { frames: 50 } },
    });
    const rows = Array.from({ length: 100 }, (_, index) => index);
    const futures = await Promise.all(
      ["{'rows': list(range(100))}", "list(range(100))"].map((each) => scene.evaluate(each)),
    );
    expect(await small.gatherAll(futures)).toEqual([{ rows }, rows]);
  });

  test.each([
    ["np.int64(7)", "numpy.int64", 7],
    ["datetime.date(2020, 1, 2)", "datetime.date", new Date("2020-01-02")],
    ["np.ma.array([1.0])", "numpy.ma.MaskedArray", { data: Float64Array.of(1), mask: null }],
    ["np.array([(1,)], [('id', 'u1')])", "numpy.ndarray", { id: Uint8Array.of(1) }],
  ])("leaves %s an Opaque that has a name and decodes", async (expression, typeName, expected) => {
    const opaque = (await gathered(expression)) as Opaque;
    expect([opaque instanceof Opaque, opaque.typeName, opaque.decode()]).toEqual([
      true,
      typeName,
      expected,
    ]);
  });
});

test("each wait ends at its timeoutMs, and loses nothing", async () => {
  const { client } = scene;
  const [future, queue] = [await never(), await client.queue("slow")];
  const soon = { timeoutMs: 30 };
  const waits = [
    future.result(soon),
    client.gather("typo", soon),
    client.asCompleted([future], soon).next(),
    queue.get(soon),
  ];
  expect(await Promise.allSettled(waits)).toMatchObject(
    waits.map(() => ({ reason: { code: "ERR_PEER_TIMEOUT" } })),
  );
  await queue.put(1);
  expect([future.status, await queue.get()]).toEqual(["pending", 1]);
});

test("closing the client ends a wait for a result", async () => {
  const leaving = await connectClient(scene.cluster.address);
  const future = await leaving.submit("os.getpid", [], { workers: ["absent"] });
  const waiting = expect(future.result()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
  await leaving.close();
  await waiting;
});

test("the example maps a function over 1,000 inputs, shows progress and collects a table", async () => {
  const folder = join(repositoryRoot, "examples/dask");
  await resultOf("os.sys.path.append(folder)", { folder });
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [
    join(folder, "sweep.mjs"),
    scene.cluster.schedulerFile,
  ]);
  expect(stderr).toContain("1000/1000");
  expect(stdout).toMatch(/^1000 rows of angle, distance, seconds\n.*4\d\.\d+ degrees/);
});
