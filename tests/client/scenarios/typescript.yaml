# What the TypeScript client does beyond the Python one.

a token provider that fails is asked again:
  - provide: nothing
  - provide: fresh
  - connect: {token: account}
  - shorten_tokens:
  - provide: nothing
  - provide: fresh
  - inject: {goodbye: {code: REFUSAL_CODE_TOKEN_EXPIRED}}
  - tokens_used: 3

a provider's forged token is refused at once:
  - provide: forged
  - connect: {token: account}
    refused: BAD_TOKEN

a call whose token is refused is repeated with a new one:
  - connect: {token: account}
  - refuse: {GetPlace: {code: REFUSAL_CODE_TOKEN_EXPIRED}}
  - call: {GetPlace: {}}
  - tokens_used: 2

a move that is sent too fast waits, and is made:
  - connect:
  - &start {call: {CreateLobby: {rules: {game: travel}, bots: [BOT_LEVEL_EASY], start: true}}}
  - next_turn:
  - refuse:
      command:
        code: REFUSAL_CODE_TOO_FAST
        retryAfterMs: 300
        arguments: {limit: commands_per_minute}
  - move:
    at_least_ms: 300
  - moves_stored: 1

the turn after a game that has ended is the next game's:
  - connect:
  - *start
  - next_turn:
  - leave:
  - state: {update: {table: {phase: PHASE_CLOSED}}}
  - *start
  - next_turn:
    gives: {table: {phase: PHASE_RUNNING}}

it gives up when its patience ends:
  - connect: {gateways: [dead], patience_ms: 300}
    refused: UNAVAILABLE
