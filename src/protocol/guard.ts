export const guardMethods = {};
