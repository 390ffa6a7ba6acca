// Plays through the types that openapi-typescript made, and prints what it saw.

import createClient from "openapi-fetch";
import type { paths } from "./generated.js";

declare const process: { argv: string[] };

function given<T>(value: T | null | undefined): T {
  if (value === undefined || value === null) throw new Error("a reply lacks something");
  return value;
}

const client = createClient<paths>({ baseUrl: process.argv[2] });
const { start_map } = given((await client.GET("/v1/info")).data);
const first = await client.POST("/v1/step", {
  body: { new: { map: start_map }, tics: [{ events: [{ down: "forward" }], repeat: 35 }] },
});
const second = await client.POST("/v1/step", {
  body: { state: given(first.data).state, tics: [{ cmds: [[0, 0, 0, 1]], repeat: 10 }], frame: "none" },
});
const { state, players } = given(second.data);
const bullets: number = given(players[0]).ammo.bullets;
const refusal: number = given((await client.POST("/v1/step", { body: { state: "AAAA" } })).error).status;
const room: string = given((await client.POST("/v1/rooms", { body: { seats: 2 } })).data).map;
console.log(JSON.stringify({ state, bullets, refusal, room }));

/** Never called. Each line must fail to compile, as it would not if the types were loose. */
export function mistakes() {
  // @ts-expect-error a tic is a number
  const tic: string = given(second.data).tic;
  // @ts-expect-error there is no such action
  return [tic, client.POST("/v1/step", { body: { state, tics: [{ events: [{ down: "jump" }] }] } })];
}
