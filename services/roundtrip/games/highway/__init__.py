"""Highway (고속도로 노선 골든게임). Comments cite the numbered rules of docs/rules/highway.md."""
