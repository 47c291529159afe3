augroup filetypedetect
  autocmd BufRead,BufNewFile *.hence setfiletype hence
  autocmd BufRead,BufNewFile *.smv setfiletype smv
  autocmd BufRead,BufNewFile *.pml,*.prom,*.prm,*.spin,*.promela setfiletype promela
augroup END
