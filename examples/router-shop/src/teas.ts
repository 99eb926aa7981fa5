export const TEAS = [
  { slug: "sencha", name: "Sencha", brew: "One minute at 70 °C." },
  { slug: "assam", name: "Assam", brew: "Four minutes at the boil." },
];
