"""Travel (여행게임). Comments cite the numbered rules of docs/rules/travel.md."""
