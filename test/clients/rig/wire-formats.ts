export interface Call {
  name: string;
  /** Codex groups an MCP server's tools under one. */
  namespace?: string;
  input: unknown;
}

/** The model's nth reply. Every one reports the same usage. */
export interface Reply {
  n: number;
  model: string;
  text?: string;
  calls: Call[];
}

export const USAGE = { input: 1000, cached: 200, output: 10 };

/** One reply as a whole body and as a stream of named events. */
export interface Encoded {
  whole: object;
  stream: { event?: string; data: object | string }[];
}

const typed = (type: string, rest: object = {}) => ({ event: type, data: { type, ...rest } });

function anthropic({ n, model, text, calls }: Reply): Encoded {
  const texts = text ? [{ type: 'text', text }] : [];
  const uses = calls.map((call, index) => ({ type: 'tool_use', id: `toolu_${n}_${index}`, ...call }));
  const stop_reason = calls.length > 0 ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: USAGE.input, cache_read_input_tokens: USAGE.cached, output_tokens: USAGE.output };
  const content = [...texts, ...uses];
  const whole = { id: `msg_${n}`, type: 'message', role: 'assistant', model, content, stop_reason, usage };
  const blocks = content.flatMap((block, index) => {
    const [content_block, delta] =
      'text' in block
        ? [
            { ...block, text: '' },
            { type: 'text_delta', text: block.text },
          ]
        : [
            { ...block, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
          ];
    return [
      typed('content_block_start', { index, content_block }),
      typed('content_block_delta', { index, delta }),
      typed('content_block_stop', { index }),
    ];
  });
  const stream = [
    typed('message_start', { message: { ...whole, content: [], stop_reason: null } }),
    ...blocks,
    typed('message_delta', { delta: { stop_reason }, usage }),
    typed('message_stop'),
  ];
  return { whole, stream };
}

function chatCompletions({ n, model, text, calls }: Reply): Encoded {
  const tool_calls = calls.map(({ name, input }, index) => ({
    index,
    id: `call_${n}_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: 'assistant', content: text ?? null, ...(calls.length > 0 && { tool_calls }) };
  const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
  const usage = {
    prompt_tokens: USAGE.input + USAGE.cached,
    completion_tokens: USAGE.output,
    total_tokens: USAGE.input + USAGE.cached + USAGE.output,
    prompt_tokens_details: { cached_tokens: USAGE.cached },
  };
  const chunk = { id: `chatcmpl_${n}`, created: 1, model, object: 'chat.completion.chunk' };
  return {
    whole: { ...chunk, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    stream: [
      { data: { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] } },
      { data: { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage } },
      { data: '[DONE]' },
    ],
  };
}

function responses({ n, model, text, calls }: Reply): Encoded {
  const content = [{ type: 'output_text', text, annotations: [] }];
  const output = [
    ...(text ? [{ type: 'message', id: `msg_${n}`, role: 'assistant', status: 'completed', content }] : []),
    ...calls.map(({ name, namespace, input }, index) => ({
      id: `fc_${n}_${index}`,
      call_id: `call_${n}_${index}`,
      name,
      namespace,
      status: 'completed',
      ...(typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) }),
    })),
  ];
  const usage = {
    input_tokens: USAGE.input + USAGE.cached,
    input_tokens_details: { cached_tokens: USAGE.cached },
    output_tokens: USAGE.output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: USAGE.input + USAGE.cached + USAGE.output,
  };
  const whole = { id: `resp_${n}`, object: 'response', model, status: 'completed', output, usage };
  const stream = [
    typed('response.created', { response: { ...whole, status: 'in_progress', output: [] } }),
    ...output.flatMap((item, output_index) => [
      typed('response.output_item.added', { output_index, item }),
      typed('response.output_item.done', { output_index, item }),
    ]),
    typed('response.completed', { response: whole }),
  ];
  return { whole, stream };
}

function generateContent({ text, calls }: Reply): Encoded {
  const parts = [
    ...(text ? [{ text }] : []),
    ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
  const whole = {
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: {
      promptTokenCount: USAGE.input + USAGE.cached,
      cachedContentTokenCount: USAGE.cached,
      candidatesTokenCount: USAGE.output,
      totalTokenCount: USAGE.input + USAGE.cached + USAGE.output,
    },
  };
  return { whole, stream: [{ data: whole }] };
}

export const WIRE_FORMATS: { route: RegExp; encode(reply: Reply): Encoded }[] = [
  { route: /\/messages(\?|$)/, encode: anthropic },
  { route: /\/chat\/completions/, encode: chatCompletions },
  { route: /\/responses$/, encode: responses },
  { route: /generateContent/i, encode: generateContent },
];
