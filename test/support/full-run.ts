/** `npm run test:full` also repeats, for each variant, what other tests have already covered. */
export const isFullRun = process.env.COMMYARD_TEST_FULL === "1";
