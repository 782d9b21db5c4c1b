export { subjects } from "../suites/python.mjs";
