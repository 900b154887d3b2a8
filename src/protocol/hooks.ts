export const hooksMethods = {};
