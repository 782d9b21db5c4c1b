// birpc over the channel of child_process.fork, with no timer for each call.
import { createBirpc } from "birpc";

const over = (channel) => ({
  post: (data) => channel.send(data),
  on: (receive) => channel.on("message", receive),
  timeout: -1,
});

export const listen = ({ add }) => void createBirpc({ add }, over(process));

export const connect = (_address, child) => ({ add: createBirpc({}, over(child)).add });
