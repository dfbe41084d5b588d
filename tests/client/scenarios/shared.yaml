# What every client must do. runner.py explains the steps, and test_scenarios.py runs each scenario
# with each client against real services.

a call whose reply is lost acts once:
  - connect:
  - lose: CreateLobby
  - call: {CreateLobby: {rules: {game: travel}}}
  - lose: AddBot
  - call: {AddBot: {level: BOT_LEVEL_EASY}}
    gives: {place: {lobby: {members: [{}, {occupant: {bot: BOT_LEVEL_EASY}}]}}}
  - sent: {CreateLobby: 2, AddBot: 2}

a call is repeated while the service is unavailable, no sooner than it asks:
  - connect:
  - refuse: {ListGames: {code: REFUSAL_CODE_UNAVAILABLE}}
  - refuse: {ListGames: {code: REFUSAL_CODE_UNAVAILABLE, retryAfterMs: 700}}
  - call: {ListGames: {}}
    at_least_ms: 700
  - sent: {ListGames: 3}

more calls at once than a socket allows are all answered:
  - connect:
  - call: {ListGames: {}}
    at_once: 80
  - sent: {hello: 1, ListGames: 80}

a move whose answer is lost is sent again and acts once:
  - &connect {connect: }
  - &start {call: {CreateLobby: {rules: {game: travel}, bots: [BOT_LEVEL_EASY], start: true}}}
  - next_turn:
  - lose: answer
  - move:
  - sent: {command: 2}
  - last_hello: {roomId: $room}
  - moves_stored: 1

a move that never arrived is sent on the next stream:
  - *connect
  - *start
  - next_turn:
  - lose: command
  - move:
  - moves_stored: 1

a replay has what the client kept of its game:
  - *connect
  - *start
  - next_turn:
  - move:
  - replay_kept: $room

a review is asked for again while it is not ready, and only then:
  - *connect
  - *start
  - next_turn:
  - refuse: {GetReview: {code: REFUSAL_CODE_REVIEW_NOT_READY, retryAfterMs: 300}}
  - review: $room
    refused: GAME_NOT_OVER
    at_least_ms: 300
  - sent: {GetReview: 2}

an outdated update is ignored, and a snapshot always replaces the view:
  - *connect
  - *start
  - next_turn:
  - pause:
  - inject: {update: {roomId: $room, number: 1, table: {round: 66}}}
  - inject: {stalled: {roomId: $room}}
  - state: {stalled: true, update: {table: {phase: PHASE_PAUSED}}}
  - inject: {update: {roomId: $room, number: 1, snapshot: true, table: {round: 77}}}
  - state: {stalled: false, update: {number: 1, table: {round: 77}}}

a line of chat is said and heard once across a broken stream:
  - *connect
  - *start
  - next_turn:
  - lose: chat
  - say: "안녕 🎲 100%"
  - lose: say
  - say: again
  - state: {chat: [{say: {text: "안녕 🎲 100%"}}, {say: {text: again}}]}

a line can be said as soon as a call has seated the player:
  - connect:
  - lose: place
  - call: {CreateLobby: {rules: {game: travel}, bots: [BOT_LEVEL_EASY], start: true}}
  - say: hello
  - state: {chat: [{say: {text: hello}}]}

refusals come with their codes, and the client goes on:
  - *connect
  - call: {JoinLobby: {code: "?"}}
    refused: BAD_CODE
  - move:
    refused: NOT_SEATED
  - follow: nowhere-at-all
    refused: ROOM_GONE
  - *start
  - next_turn:
  - say: " "
    refused: BLANK_TEXT
  - say: $too_long
    refused: TOO_LONG
  - call: {JoinLobby: {code: $too_long}}
    refused: TOO_LONG
  - move: {travel: {buy: {}}}
    refused: NOT_AN_ANSWER
  - move:
  - sent: {hello: 1}

a forged token is refused at once:
  - connect: {token: forged}
    refused: BAD_TOKEN

a goodbye that asks for a wait gets it:
  - refuse: {hello: {code: REFUSAL_CODE_SERVICE_FULL, retryAfterMs: 700}}
  - connect:
    at_least_ms: 700
  - sent: {hello: 2, CreateGuest: 1}

a goodbye that is final ends every wait:
  - *connect
  - inject: {goodbye: {code: REFUSAL_CODE_BANNED}}
  - next_turn:
    refused: BANNED
  - sent: {hello: 1}

closing ends every wait:
  - *connect
  - close:
  - next_turn:
    refused: UNAVAILABLE

a dead gateway and a frozen one are left for the next:
  - connect: {gateways: [dead, first, second]}
  - *start
  - next_turn:
  - freeze: first
  - move:
  - moves_stored: 1

a guest's token is renewed on the open stream:
  - shorten_tokens:
  - *connect
  - tokens_used: 2
  - *start
  - next_turn:
  - streams: 1

a guest who signs out elsewhere stays signed in:
  - *connect
  - *start
  - next_turn:
  - call: {SignOutElsewhere: {}}
  - tokens_used: 2
  - move:
  - moves_stored: 1

an app's token is renewed on the open stream:
  - shorten_tokens:
  - &account {connect: {token: account}}
  - tokens_used: 2
  - *start
  - next_turn:
  - streams: 1
  - sent: {CreateGuest: 0, RenewGuest: 0}

an app's token that runs out in mid-game costs no seat:
  - shorten_tokens:
  - *account
  - *start
  - next_turn:
  - provide: expiring
  - goodbye: TOKEN_EXPIRED
  - provide: fresh
  - move:
  - moves_stored: 1

an error page in place of a token costs no stream:
  - shorten_tokens:
  - provide: fresh
  - provide: an error
  - provide: nothing
  - provide: fresh
  - *account
  - tokens_used: 2
  - call: {GetPlace: {}}
  - streams: 1

an error page in place of an expired token costs no seat:
  - *account
  - *start
  - next_turn:
  - provide: an error
  - provide: fresh
  - inject: {goodbye: {code: REFUSAL_CODE_TOKEN_EXPIRED}}
  - tokens_used: 2
  - move:
  - moves_stored: 1

a move that may have acted is not refused for being repeated too fast:
  - *connect
  - *start
  - next_turn:
  - lose: command
  - refuse:
      command:
        code: REFUSAL_CODE_TOO_FAST
        retryAfterMs: 100
        arguments: {limit: commands_per_minute}
  - move:
  - sent: {command: 3}
  - moves_stored: 1

a line is never said as another user:
  - *account
  - *start
  - next_turn:
  - provide: another user's
  - refuse: {say: {code: REFUSAL_CODE_TOKEN_EXPIRED}}
  - say: mine
    refused: BAD_TOKEN
  - sent: {say: 1}

a move is never made as another user:
  - *account
  - *start
  - next_turn:
  - provide: another user's
  - lose: command
  - refuse: {hello: {code: REFUSAL_CODE_TOKEN_EXPIRED}}
  - move:
    refused: BAD_TOKEN
  - sent: {command: 1}
