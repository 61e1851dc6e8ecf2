// What the page says of the state that the worker last reported.

import { count } from "./dom.js";

/** Why the values on show may not be the present ones, or "" if they are. */
export function staleness({ edited, settled, reading, cycle }, { clock, settle }) {
  if (settle === null) return "";
  if (edited) return "cells edited";
  if (settled) return "";
  return clock && reading.inputs && reading.cycle < cycle
    ? `from cycle ${count(reading.cycle)}`
    : "out of date";
}

export function statusText(state, { clock, settle }) {
  const { failure, edited, edgesToWait, settled, cycle } = state;
  const running = state.playing || state.busy;
  if (failure) return failure;
  if (settle === null) return settled ? "Periodic" : running ? "Running" : "Paused";
  if (edited) return "Edited: this may no longer be the circuit. Reset restores it.";
  if (!clock) return settled ? "Settled" : running ? "Settling" : "Paused before it has settled";
  const stage = running ? "Running cycle" : settled ? "Settled in cycle" : "Paused in cycle";
  const edges = `${count(edgesToWait)} clock ${edgesToWait === 1 ? "edge" : "edges"}`;
  const rest = edgesToWait
    ? `; inputs wait for ${edges}`
    : running || settled
      ? ""
      : ", not settled";
  return `${stage} ${count(cycle)}${rest}`;
}

export function methodText({ method, skipped, declined, edited }) {
  if (skipped) return "Skipping clock cycles, as its proof allows. The cells on show are exact.";
  if (method === "gliders") return "Run glider by glider, which gives the same cells sooner.";
  return declined && !edited ? `Run cell by cell, because ${declined}.` : "Run cell by cell.";
}
