/** The bundler gathers a page's style sheets into one file beside its script. */
declare module '*.css';
