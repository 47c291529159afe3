/* Trap: a formula of several kilobytes must be read whole; only its last conjunct fails. */
/* hence check long_formula.pml => quiet violated */
bit alarm[240];
active proctype sensor() { alarm[239] = 1 }
ltl quiet { [] (
  alarm[0] == 0 && alarm[1] == 0 && alarm[2] == 0 && alarm[3] == 0 && alarm[4] == 0 && alarm[5] == 0 &&
  alarm[6] == 0 && alarm[7] == 0 && alarm[8] == 0 && alarm[9] == 0 && alarm[10] == 0 && alarm[11] == 0 &&
  alarm[12] == 0 && alarm[13] == 0 && alarm[14] == 0 && alarm[15] == 0 && alarm[16] == 0 && alarm[17] == 0 &&
  alarm[18] == 0 && alarm[19] == 0 && alarm[20] == 0 && alarm[21] == 0 && alarm[22] == 0 && alarm[23] == 0 &&
  alarm[24] == 0 && alarm[25] == 0 && alarm[26] == 0 && alarm[27] == 0 && alarm[28] == 0 && alarm[29] == 0 &&
  alarm[30] == 0 && alarm[31] == 0 && alarm[32] == 0 && alarm[33] == 0 && alarm[34] == 0 && alarm[35] == 0 &&
  alarm[36] == 0 && alarm[37] == 0 && alarm[38] == 0 && alarm[39] == 0 && alarm[40] == 0 && alarm[41] == 0 &&
  alarm[42] == 0 && alarm[43] == 0 && alarm[44] == 0 && alarm[45] == 0 && alarm[46] == 0 && alarm[47] == 0 &&
  alarm[48] == 0 && alarm[49] == 0 && alarm[50] == 0 && alarm[51] == 0 && alarm[52] == 0 && alarm[53] == 0 &&
  alarm[54] == 0 && alarm[55] == 0 && alarm[56] == 0 && alarm[57] == 0 && alarm[58] == 0 && alarm[59] == 0 &&
  alarm[60] == 0 && alarm[61] == 0 && alarm[62] == 0 && alarm[63] == 0 && alarm[64] == 0 && alarm[65] == 0 &&
  alarm[66] == 0 && alarm[67] == 0 && alarm[68] == 0 && alarm[69] == 0 && alarm[70] == 0 && alarm[71] == 0 &&
  alarm[72] == 0 && alarm[73] == 0 && alarm[74] == 0 && alarm[75] == 0 && alarm[76] == 0 && alarm[77] == 0 &&
  alarm[78] == 0 && alarm[79] == 0 && alarm[80] == 0 && alarm[81] == 0 && alarm[82] == 0 && alarm[83] == 0 &&
  alarm[84] == 0 && alarm[85] == 0 && alarm[86] == 0 && alarm[87] == 0 && alarm[88] == 0 && alarm[89] == 0 &&
  alarm[90] == 0 && alarm[91] == 0 && alarm[92] == 0 && alarm[93] == 0 && alarm[94] == 0 && alarm[95] == 0 &&
  alarm[96] == 0 && alarm[97] == 0 && alarm[98] == 0 && alarm[99] == 0 && alarm[100] == 0 && alarm[101] == 0 &&
  alarm[102] == 0 && alarm[103] == 0 && alarm[104] == 0 && alarm[105] == 0 && alarm[106] == 0 && alarm[107] == 0 &&
  alarm[108] == 0 && alarm[109] == 0 && alarm[110] == 0 && alarm[111] == 0 && alarm[112] == 0 && alarm[113] == 0 &&
  alarm[114] == 0 && alarm[115] == 0 && alarm[116] == 0 && alarm[117] == 0 && alarm[118] == 0 && alarm[119] == 0 &&
  alarm[120] == 0 && alarm[121] == 0 && alarm[122] == 0 && alarm[123] == 0 && alarm[124] == 0 && alarm[125] == 0 &&
  alarm[126] == 0 && alarm[127] == 0 && alarm[128] == 0 && alarm[129] == 0 && alarm[130] == 0 && alarm[131] == 0 &&
  alarm[132] == 0 && alarm[133] == 0 && alarm[134] == 0 && alarm[135] == 0 && alarm[136] == 0 && alarm[137] == 0 &&
  alarm[138] == 0 && alarm[139] == 0 && alarm[140] == 0 && alarm[141] == 0 && alarm[142] == 0 && alarm[143] == 0 &&
  alarm[144] == 0 && alarm[145] == 0 && alarm[146] == 0 && alarm[147] == 0 && alarm[148] == 0 && alarm[149] == 0 &&
  alarm[150] == 0 && alarm[151] == 0 && alarm[152] == 0 && alarm[153] == 0 && alarm[154] == 0 && alarm[155] == 0 &&
  alarm[156] == 0 && alarm[157] == 0 && alarm[158] == 0 && alarm[159] == 0 && alarm[160] == 0 && alarm[161] == 0 &&
  alarm[162] == 0 && alarm[163] == 0 && alarm[164] == 0 && alarm[165] == 0 && alarm[166] == 0 && alarm[167] == 0 &&
  alarm[168] == 0 && alarm[169] == 0 && alarm[170] == 0 && alarm[171] == 0 && alarm[172] == 0 && alarm[173] == 0 &&
  alarm[174] == 0 && alarm[175] == 0 && alarm[176] == 0 && alarm[177] == 0 && alarm[178] == 0 && alarm[179] == 0 &&
  alarm[180] == 0 && alarm[181] == 0 && alarm[182] == 0 && alarm[183] == 0 && alarm[184] == 0 && alarm[185] == 0 &&
  alarm[186] == 0 && alarm[187] == 0 && alarm[188] == 0 && alarm[189] == 0 && alarm[190] == 0 && alarm[191] == 0 &&
  alarm[192] == 0 && alarm[193] == 0 && alarm[194] == 0 && alarm[195] == 0 && alarm[196] == 0 && alarm[197] == 0 &&
  alarm[198] == 0 && alarm[199] == 0 && alarm[200] == 0 && alarm[201] == 0 && alarm[202] == 0 && alarm[203] == 0 &&
  alarm[204] == 0 && alarm[205] == 0 && alarm[206] == 0 && alarm[207] == 0 && alarm[208] == 0 && alarm[209] == 0 &&
  alarm[210] == 0 && alarm[211] == 0 && alarm[212] == 0 && alarm[213] == 0 && alarm[214] == 0 && alarm[215] == 0 &&
  alarm[216] == 0 && alarm[217] == 0 && alarm[218] == 0 && alarm[219] == 0 && alarm[220] == 0 && alarm[221] == 0 &&
  alarm[222] == 0 && alarm[223] == 0 && alarm[224] == 0 && alarm[225] == 0 && alarm[226] == 0 && alarm[227] == 0 &&
  alarm[228] == 0 && alarm[229] == 0 && alarm[230] == 0 && alarm[231] == 0 && alarm[232] == 0 && alarm[233] == 0 &&
  alarm[234] == 0 && alarm[235] == 0 && alarm[236] == 0 && alarm[237] == 0 && alarm[238] == 0 && alarm[239] == 0
) }
