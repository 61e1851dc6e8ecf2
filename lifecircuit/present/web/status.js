// What the page says of the state that the worker last reported.

import { count } from "./dom.js";

/** Why the values on show may not be the present ones, or "" if they are. */
export function staleness({ edited, settled, reading, cycle }, { clock, settle }) {
  if (settle === null) return "";
  if (edited) return "cells edited";
  if (settled) return "";
  return clock && reading.cycle >= 0 && reading.cycle < cycle
    ? `from cycle ${count(reading.cycle)}`
    : "out of date";
}

export function statusText(state, { clock, settle }) {
  const { failure, edited, waiting, settled, cycle } = state;
  const running = state.playing || state.busy;
  if (failure) return failure;
  if (settle === null) return settled ? "Periodic" : running ? "Running" : "Paused";
  if (edited) return "Edited: this may no longer be the circuit. Reset restores it.";
  if (!clock) return settled ? "Settled" : running ? "Settling" : "Paused before it has settled";
  if (running) return `Running cycle ${count(cycle)}${waiting ? "; inputs wait for the next" : ""}`;
  return settled
    ? `Settled in cycle ${count(cycle)}`
    : `Paused in cycle ${count(cycle)}, not settled`;
}

export function methodText({ method, declined, edited }) {
  if (method === "gliders") return "Run glider by glider, which gives the same cells sooner.";
  return declined && !edited ? `Run cell by cell, because ${declined}.` : "Run cell by cell.";
}
