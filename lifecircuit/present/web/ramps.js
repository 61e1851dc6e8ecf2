// `present/rules.py` gives each size and opacity as a ramp: zooms with values, straight between.

export function atZoom(ramp, zoom) {
  const next = ramp.findIndex(([own]) => own > zoom);
  if (next <= 0) return ramp.at(next)[1];
  const [[from, low], [to, high]] = [ramp[next - 1], ramp[next]];
  return low + ((high - low) * (zoom - from)) / (to - from);
}
