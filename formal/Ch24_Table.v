(** Chapter 24: a table in digits. The network fetches a whole patch of the
    table as one number, and reads it as far as the input's cell. The side of a
    patch is left free, since Chapter 25 uses smaller ones. *)
From Lemmaformer Require Export Capacity Ch10_Bits Ch24_Layers Ch24_Patches.

(** * What the statements speak of *)

(** The grid point with the digits k' is 1/M above that with the digits k in
    one entry, and equal to it in the others. *)
Definition neighbours (d L : nat) (k k' : nat -> nat -> nat) : Prop :=
  exists j i, (j < L)%nat /\ (i < d)%nat /\
    same_digits d L (with_entry j i (S (k j i)) k) k'.

(** [level k] is a d × L matrix of integers that depends only on the grid point
    with the digits k. Each entry is at most o in size, and changes by at most
    1 between neighbours. *)
Definition table_of_levels (d L M : nat) (o : Z)
    (level : (nat -> nat -> nat) -> nat -> nat -> Z) : Prop :=
  forall k k' j i,
    digits d L M k -> digits d L M k' -> (j < L)%nat -> (i < d)%nat ->
    (same_digits d L k k' -> level k j i = level k' j i) /\
    (Z.abs (level k j i) <= o)%Z /\
    (neighbours d L k k' -> Z.abs (level k j i - level k' j i) <= 1)%Z.

(** The block has at most 11d neurons, and one head, of size 1 and with
    W_K = W_Q = 0. *)
Definition averaging_block (d : nat) (B : Block R) : Prop :=
  (width (mlp B) <= 11 * d)%nat /\
  exists H, heads B = [H] /\ size H = 1%nat /\
    forall a i, WK H a i = 0 /\ WQ H a i = 0.

(** * The construction *)

(** The choices that the construction leaves open. *)
Record Design (T : Type) := {
  side : nat;               (* P, the cells along one axis of a patch *)
  across : nat;             (* the patches along one axis of the cube *)
  cell_start : nat -> T;    (* the ends of each cell of an axis *)
  cell_stop : nat -> T;
  drop : nat -> nat -> T;   (* Δ, for each of the three sweeps and each row *)
  offset : Z;               (* o *)
  counter_digits : nat }.   (* s *)
Arguments side {T}. Arguments across {T}. Arguments cell_start {T}.
Arguments cell_stop {T}. Arguments drop {T}. Arguments offset {T}.
Arguments counter_digits {T}.

(** One list of pieces for all tokens, with [count] for each. *)
Definition by_token {A} (count : nat) (piece : nat -> nat -> A) (t : nat) : A :=
  piece (t / count)%nat (t mod count)%nat.

Section Construction.
Context {T : Type} (N : Numbers T) (d L M : nat) (design : Design T).
Variable level : (nat -> nat -> nat) -> nat -> nat -> Z.
Local Notation d0 := (d * L)%nat.
Local Notation P := (side design).

Definition address_base : nat := 2 * Nat.max P (across design).
(** Q, which exceeds every address. *)
Definition span : nat := address_base ^ d0.
(** r, the number of steps of the path. *)
Definition path_steps : nat := P ^ d0 - 1.
(** The address that entry i of token j gets for the cell number t of a cube
    with the side [m]. *)
Definition address_of (m j i t : nat) : nat :=
  address address_base d0 (j * d + i) (digit_of m d0 t).
(** w_t, the levels along the path through a patch. *)
Definition walk (patch j i t : nat) : Z :=
  let cell := cell_of M P (digit_of (across design) d0 patch) (snake P d0 t) in
  level (fun j i => cell (j * d + i)%nat) j i.
(** T, the sum of j over all entries. *)
Definition token_total : nat := d * list_sum (seq 0 L).

Local Open Scope number_scope.
Local Notation Q := (%span).

(** What 1 in the counter is worth, once all the steps have been read. *)
Definition counter_unit : T := #1 / raise N #10 (counter_digits design).
(** μ_p = 0.00...033...3, with p zeros. *)
Definition mask (p : nat) : T :=
  decimal N (fun t => if (t <? p)%nat then 0 else 3)%Z path_steps #0.
(** Python: [DigitTable.number]. *)
Definition patch_number (w : nat -> Z) : T :=
  decimal N (fun t => w (S t) - w t + 1)%Z path_steps
    (#(offset design + w O) * counter_unit).

(** The pieces of the three sweeps, for row i and token j. *)
Definition cell_piece (i j k : nat) : Piece T := {|
  start := #2 * %j + cell_start design k;
  stop := #2 * %j + cell_stop design k;
  value := %j * Q * Q +
    (%(k / P)%nat + Q * %(k mod P)%nat) * %(address_base ^ (j * d + i))%nat;
  slope := #0 |}.
Definition mask_piece (i j place : nat) : Piece T :=
  let from := (%token_total + %j) * Q * Q + Q * %(address_of P j i place) in {|
  start := from;
  stop := from + Q - #1;
  value := %j * Q + mask (position P d0 (digit_of P d0 place));
  slope := #1 |}.
Definition load_piece (i j patch : nat) : Piece T :=
  let from := %j * Q + %(address_of (across design) j i patch) in {|
  start := from;
  stop := from + #1 / #2;
  value := patch_number (walk patch j i);
  slope := #1 |}.

(** Sweep number n, with [count] pieces for each token. *)
Definition sweeps (n count : nat) (piece : nat -> nat -> nat -> Piece T) :=
  stage N d
    (fun i => sweep_layer N (by_token count (piece i)) (drop design n i))
    (L * count).

(** The head that adds the sum of all entries to each of them. *)
Definition adding_head : Head T :=
  {| size := 1; WK _ _ := #0; WQ _ _ := #0; WV _ _ := #1; WO _ _ := %L |}.

Definition read_stage : list (FeedForward T) :=
  stage N d (fun _ m => reader N (counter_unit / raise N #10 m)) path_steps.
Definition rescale (q K : T) : FeedForward T :=
  let o := #(offset design) in
  rowwise N d (fun _ =>
    finish N ((o - K / q) * counter_unit) ((o + K / q) * counter_unit)
      (q / counter_unit) K).

(** The layers before the head, and those after it. *)
Definition early_layers : list (FeedForward T) := sweeps 0 M cell_piece.
Definition late_layers (q K : T) : list (FeedForward T) :=
  sweeps 1 (P ^ d0) mask_piece ++ sweeps 2 (across design ^ d0) load_piece ++
  read_stage ++ [rescale q K].

(** Python: [DigitTable.positional] and [DigitTable.stages]. *)
Definition digit_network (q K : T) : Transformer T := {|
  encoding j _ := #2 * %j;
  blocks := blocks (assemble N early_layers adding_head (late_layers q K)) |}.
End Construction.

(** * The size *)

Section Size.
Variables (d L M : nat) (design : Design R) (q K : R).
Variable level : (nat -> nat -> nat) -> nat -> nat -> Z.
Let early := early_layers REALS d L M design.
Let late := late_layers REALS d L M design level q K.
Let g := digit_network REALS d L M design level q K.

Lemma digit_network_blocks : exists F Fs, late = F :: Fs /\
  blocks g = map (lone REALS) early ++
    {| heads := [adding_head REALS L]; mlp := F |} :: map (lone REALS) Fs.
Proof.
  unfold g, digit_network.
  fold early late.
  destruct late as [|F Fs] eqn:none.
  - unfold late, late_layers in none.
    rewrite !app_assoc in none.
    now apply app_eq_nil in none.
  - now exists F, Fs.
Qed.

Lemma digit_network_runs X j : forward d L g X j =
  stack d late (attend d L [adding_head REALS L]
    (fun j => stack d early (fun i => X j i + 2 * INR j)) j).
Proof.
  unfold forward.
  destruct digit_network_blocks as (F & Fs & -> & ->).
  rewrite fold_left_app.
  cbn [fold_left].
  rewrite !lone_blocks, stack_cons.
  unfold block.
  cbn [heads mlp g digit_network encoding].
  do 3 f_equal.
  extensionality k.
  now reals.
Qed.

Lemma digit_network_depth : (1 <= side design)%nat -> length (blocks g) =
  (L * M + (L + 1) * side design ^ (d * L) + L * across design ^ (d * L))%nat.
Proof.
  intros HP.
  rewrite <- (map_length mlp).
  unfold g, digit_network.
  cbn [blocks].
  rewrite assembled_layers.
  unfold early_layers, late_layers, sweeps, read_stage, stage, path_steps.
  rewrite !app_length, !countdown_length.
  cbn [length].
  pose proof (Nat.pow_nonzero (side design) (d * L)).
  lia.
Qed.

(** What holds of both heads and of every layer holds of every block. *)
Lemma in_digit_network B : In B (blocks g) ->
  (heads B = [idle_head REALS] \/ heads B = [adding_head REALS L]) /\
  In (mlp B) (early ++ late).
Proof.
  intros member.
  split.
  - destruct digit_network_blocks as (F & Fs & _ & parts).
    rewrite parts, in_app_iff in member.
    destruct member as
      [(G & <- & _)%in_map_iff | [<- | (G & <- & _)%in_map_iff]]; auto.
  - rewrite <- (assembled_layers _ (adding_head REALS L)).
    now apply in_map.
Qed.

Lemma digit_network_averages : Forall (averaging_block d) (blocks g).
Proof.
  apply Forall_forall.
  intros B [head layer]%in_digit_network.
  split.
  - unfold early, late, early_layers, late_layers in layer.
    rewrite !in_app_iff in layer.
    destruct layer as [layer | [layer | [layer | [layer | [<- | []]]]]].
    1-4: apply in_countdown in layer as (t & _ & ->).
    1-3: rewrite (rowwise_width _ _ 2) by reflexivity; lia.
    + rewrite (rowwise_width _ _ 11) by reflexivity.
      lia.
    + unfold rescale.
      rewrite (rowwise_width _ _ 4) by reflexivity.
      lia.
  - destruct head as [-> | ->]; eexists; repeat split.
    cbn.
    ring.
Qed.

Lemma digit_network_one_head :
  (1 <= d)%nat -> (1 <= L)%nat -> one_active_head d g.
Proof.
  intros Hd HL.
  destruct digit_network_blocks as (F & Fs & _ & parts).
  eexists _, _, _, _, O.
  split; [exact parts|].
  rewrite <- map_app.
  repeat split; [apply lone_idle | exact Hd |].
  cbn [adding_head WO].
  reals.
  apply not_0_INR.
  lia.
Qed.

(** Step 6. The last layer returns q (10^s z − o), clipped, for every z. *)
Lemma rescale_acts x i : 0 < q -> 0 < K -> (i < d)%nat ->
  feed_forward d (rescale REALS d design q K) x i =
  clip_to K (q * (x i / counter_unit REALS design - IZR (offset design))).
Proof.
  intros Hq HK Hi.
  unfold rescale.
  rewrite rowwise_acts, finish_acts by exact Hi.
  reals.
  assert (Hu : 0 < counter_unit REALS design).
  { unfold counter_unit.
    rewrite raise_pow.
    apply Rdiv_lt_0_compat; [|apply pow_lt]; cbn; lra. }
  set (u := counter_unit REALS design) in *.
  set (v := q * (x i / u - _)).
  assert (inside : forall t, q * / u * relu t = relu (q / u * t)).
  { intros t.
    unfold relu.
    rewrite <- RmaxRmult, Rmult_0_r; [reflexivity|].
    left.
    now apply Rdiv_lt_0_compat. }
  rewrite !inside.
  replace (q / u * _) with (v + K) by (unfold v; field; lra).
  replace (q / u * _) with (v - K) by (unfold v; field; lra).
  clearbody v.
  clear - HK.
  unfold clip_to, Rmin.
  destruct Rle_dec; relus.
Qed.

Lemma digit_network_bounded :
  0 < q -> 0 < K -> bounded_by d L K (forward d L g).
Proof.
  intros Hq HK X j i _ Hi.
  rewrite digit_network_runs.
  unfold late, late_layers.
  rewrite !stack_app.
  cbn [stack fold_left].
  rewrite rescale_acts by assumption.
  split; [apply Rmax_l | apply Rmax_lub; [lra | apply Rmin_l]].
Qed.
End Size.

(** * Sweeps for all the tokens *)

Lemma one_less m n : (m < n)%nat -> INR m + 1 <= INR n.
Proof.
  rewrite <- S_INR.
  apply le_INR.
Qed.

(** The pieces of each token are in order, and lie before those of the next. *)
Definition tokens_in_order (L count : nat) (piece : nat -> nat -> Piece R) :=
  forall j k, (j < L)%nat -> (k < count)%nat ->
    start (piece j k) <= stop (piece j k) /\
    forall j' k', (k' < count)%nat -> (j < j' \/ j = j' /\ k < k')%nat ->
      stop (piece j k) < start (piece j' k').

Lemma by_token_in_order L count piece : tokens_in_order L count piece ->
  left_to_right (by_token count piece) (L * count).
Proof.
  intros in_order.
  split.
  - intros t (Hj & Hk & _)%two_digits.
    now apply in_order.
  - intros s t range.
    destruct (two_digits L count s) as (Hj & Hk & _); [lia|].
    destruct (two_digits L count t) as (_ & Hk' & _); [lia|].
    apply in_order; auto.
    now apply (two_digits_order L).
Qed.

Lemma sweeps_send d L design n count piece j k i x :
  tokens_in_order L count (piece i) ->
  parks (by_token count (piece i)) (L * count) (drop design n i) ->
  (j < L)%nat -> (k < count)%nat -> (i < d)%nat ->
  start (piece i j k) <= x i <= stop (piece i j k) ->
  stack d (sweeps REALS d L design n count piece) x i =
  wanted (piece i j k) (x i).
Proof.
  intros in_order%by_token_in_order deep Hj Hk Hi.
  unfold sweeps.
  rewrite stage_acts by exact Hi.
  replace (piece i j k) with (by_token count (piece i) (j * count + k)).
  - apply sweep_sends; auto using two_digits_below.
  - unfold by_token.
    now destruct (quotient_and_rest j _ _ Hk) as [-> ->].
Qed.

(** * The head *)

Lemma adding_head_acts d L X j i : (1 <= L)%nat ->
  attend d L [adding_head REALS L] X j i = X j i + Sum L (fun l => Sum d (X l)).
Proof.
  intros HL.
  rewrite <- (Rmult_1_l (Sum L _)), <- (axis_same 0).
  pose proof (summing_head_acts d L X j 0 HL) as first_row.
  unfold attend in *.
  cbn [sum adding_head summing_head size WK WQ WV WO] in *.
  apply Rplus_eq_reg_l in first_row.
  rewrite <- first_row.
  reals.
  now rewrite axis_same, Rmult_1_r.
Qed.

Lemma numeral_Sum B n c :
  INR (numeral B n c) = Sum n (fun e => INR (c e) * INR (B ^ e)).
Proof.
  induction n as [|n IH]; [reflexivity|].
  cbn [numeral].
  rewrite Sum_S, plus_INR, mult_INR, IH.
  ring.
Qed.

Lemma token_total_Sum d L :
  INR (token_total d L) = Sum (d * L) (fun e => INR (e / d)).
Proof.
  rewrite Sum_by_tokens.
  unfold token_total.
  induction L as [|L IH]; [now rewrite Nat.mul_0_r|].
  rewrite Sum_S, <- IH, (Sum_ext _ _ (fun _ => INR L)), Sum_const.
  - rewrite seq_S, list_sum_app, <- mult_INR, <- plus_INR.
    f_equal.
    simpl.
    lia.
  - intros i Hi.
    now destruct (quotient_and_rest L d i Hi) as [-> _].
Qed.

(** * The six steps *)

(** The patches cover the grid, the cells of an axis are in order, and the
    counter has room. *)
Record sound (M : nat) (design : Design R) : Prop := {
  patches_cover : (1 <= M <= across design * side design)%nat;
  cells_near : forall k, (k < M)%nat ->
    - (1 / 2) < cell_start design k /\
    cell_start design k <= cell_stop design k < 3 / 2;
  cells_rise : forall k k', (k < k' < M)%nat ->
    cell_stop design k < cell_start design k';
  counter_fits : 4 * IZR (offset design) <= 10 ^ counter_digits design }.

(** Each drop is large enough for its sweep. *)
Definition drops_park d L M (design : Design R) level : Prop :=
  forall i, (i < d)%nat ->
    let large n count piece :=
      parks (by_token count piece) (L * count) (drop design n i) in
    large 0%nat M (cell_piece REALS d L design i) /\
    large 1%nat (side design ^ (d * L))%nat (mask_piece REALS d L design i) /\
    large 2%nat (across design ^ (d * L))%nat
      (load_piece REALS d L M design level i).

Section Steps.
Variables (d L M : nat) (design : Design R).
Variable level : (nat -> nat -> nat) -> nat -> nat -> Z.
Hypothesis Hdesign : sound M design.
Local Notation d0 := (d * L)%nat.
Local Notation P := (side design).
Local Notation Q := (INR (span d L design)).
Local Notation B := (address_base design).
Local Notation r := (path_steps d L design).
Local Notation o := (offset design).
Local Notation unit := (counter_unit REALS design).

Lemma side_positive : (1 <= P /\ 1 <= across design)%nat.
Proof.
  pose proof (patches_cover _ _ Hdesign).
  nia.
Qed.

Lemma base_has_room : (2 * P <= B /\ 2 * across design <= B)%nat.
Proof.
  unfold address_base.
  lia.
Qed.

Lemma address_range m j i t : (2 * m <= B)%nat -> (t < m ^ d0)%nat ->
  0 <= INR (address_of d L design m j i t) <= Q - 1.
Proof.
  intros room Ht%digits_within.
  split; [apply pos_INR|].
  apply (address_below B m d0 (j * d + i) _ room), one_less in Ht.
  unfold address_of, span.
  lra.
Qed.

Lemma mask_range p : 0 <= mask REALS d L design p <= 1 / 2.
Proof.
  apply (decimal_range 3); [lra | | cbn; lra].
  intros t _.
  destruct (t <? p)%nat; lia.
Qed.

(** ** The intervals of each sweep are disjoint *)

Lemma cells_in_order i : tokens_in_order L M (cell_piece REALS d L design i).
Proof.
  intros j k _ Hk.
  cbn [cell_piece start stop].
  reals.
  pose proof (cells_near _ _ Hdesign k Hk).
  split; [lra|].
  intros j' k' Hk' [later%one_less | [<- later]]; reals.
  - pose proof (cells_near _ _ Hdesign k' Hk').
    lra.
  - pose proof (cells_rise _ _ Hdesign k k' (conj later Hk')).
    lra.
Qed.

Lemma masks_in_order i :
  tokens_in_order L (P ^ d0) (mask_piece REALS d L design i).
Proof.
  destruct base_has_room as [room _].
  intros j k _ Hk.
  cbn [mask_piece start stop].
  reals.
  pose proof (address_range P j i k room Hk) as range.
  split; [lra|].
  intros j' k' Hk' [later%one_less | [<- later]]; reals.
  - pose proof (address_range P j' i k' room Hk') as range'.
    assert ((INR j + 1) * (Q * Q) <= INR j' * (Q * Q))
      by (apply Rmult_le_compat_r; nra).
    nra.
  - pose proof (addresses_rise B P d0 (j * d + i) room k k' (conj later Hk'))
      as rise%one_less.
    unfold address_of in *.
    nra.
Qed.

Lemma loads_in_order i :
  tokens_in_order L (across design ^ d0)
    (load_piece REALS d L M design level i).
Proof.
  destruct base_has_room as [_ room].
  intros j k _ Hk.
  cbn [load_piece start stop].
  reals.
  split; [lra|].
  intros j' k' Hk' [later%one_less | [<- later]]; reals.
  - pose proof (address_range _ j i k room Hk).
    pose proof (address_range _ j' i k' room Hk').
    nra.
  - pose proof (addresses_rise B _ d0 (j * d + i) room k k' (conj later Hk'))
      as rise%one_less.
    unfold address_of.
    lra.
Qed.

(** ** The levels along the path *)

Hypothesis Hlevel : table_of_levels d L M o level.
Let as_matrix (c : nat -> nat) (j i : nat) := c (j * d + i)%nat.

Lemma entry_number j i : (j < L -> i < d -> j * d + i < d0)%nat.
Proof.
  rewrite (Nat.mul_comm d).
  apply two_digits_below.
Qed.

Let cell_digits a b : digits d L M (as_matrix (cell_of M P a b)).
Proof.
  intros j i _ _.
  pose proof (patches_cover _ _ Hdesign) as [HM _].
  unfold as_matrix, cell_of.
  lia.
Qed.

(** Cells that touch are equal or neighbours. *)
Lemma touching_cells c c' : touch d0 c c' ->
  same_digits d L (as_matrix c) (as_matrix c') \/
  neighbours d L (as_matrix c) (as_matrix c') \/
  neighbours d L (as_matrix c') (as_matrix c).
Proof.
  intros (e & up & down & same).
  assert (step : forall c c', (e < d0)%nat -> c' e = S (c e) ->
    (forall e', (e' < d0)%nat -> e' <> e -> c e' = c' e') ->
    neighbours d L (as_matrix c) (as_matrix c')).
  { clear.
    intros c c' He up same.
    rewrite Nat.mul_comm in He.
    destruct (two_digits L d e He) as (Hj & Hi & split_e).
    exists (e / d)%nat, (e mod d)%nat.
    repeat split; [assumption..|].
    intros j i Hj' Hi'.
    destruct (Nat.eq_dec (j * d + i) e) as [<- | other].
    - destruct (quotient_and_rest j d i Hi') as [-> ->].
      now rewrite with_entry_same.
    - rewrite with_entry_other by congruence.
      apply same; auto using entry_number. }
  assert ((d0 <= e \/ c e = c' e) \/
          e < d0 /\ (c' e = S (c e) \/ c e = S (c' e)))%nat
    as [equal | [He [rises | falls]]] by lia.
  - left.
    intros j i Hj Hi.
    pose proof (entry_number j i Hj Hi).
    unfold as_matrix.
    destruct (Nat.eq_dec (j * d + i) e) as [<- | other]; [lia | auto].
  - auto.
  - right.
    right.
    apply step; auto using eq_sym.
Qed.

Section Walk.
Variables patch j i : nat.
Hypotheses (Hj : (j < L)%nat) (Hi : (i < d)%nat).
Let w := walk d L M design level patch j i.

Lemma walk_steps t : (t < r)%nat -> (-1 <= w (S t) - w t <= 1)%Z.
Proof.
  intros Ht.
  set (a := digit_of (across design) d0 patch).
  pose proof (fun s t => Hlevel _ _ j i
    (cell_digits a (snake P d0 s)) (cell_digits a (snake P d0 t)) Hj Hi)
    as compare.
  unfold path_steps in Ht.
  destruct (touching_cells _ _
    (cells_touch M P d0 a _ _ (snake_touches P d0 t ltac:(lia))))
    as [equal | [rises | falls]].
  - apply compare in equal.
    change (w t = w (S t)) in equal.
    lia.
  - apply compare in rises.
    change (Z.abs (w t - w (S t)) <= 1)%Z in rises.
    lia.
  - apply compare in falls.
    change (Z.abs (w (S t) - w t) <= 1)%Z in falls.
    lia.
Qed.

(** The counter o + w lies between 0 and 2o ≤ 10^s / 2. *)
Lemma counter_range t : 0 <= IZR (o + w t) * unit <= 1 / 2.
Proof.
  assert (size : (Z.abs (w t) <= o)%Z).
  { now apply (Hlevel _ _ j i (cell_digits _ _) (cell_digits S S)). }
  assert (0 <= o + w t <= 2 * o)%Z as [least%IZR_le most%IZR_le] by lia.
  rewrite mult_IZR in most.
  pose proof (counter_fits _ _ Hdesign) as room.
  unfold counter_unit.
  rewrite raise_pow.
  reals.
  pose proof (pow_lt 10 (counter_digits design) ltac:(lra)) as positive.
  pose proof (Rinv_r _ (Rgt_not_eq _ _ positive)) as one.
  apply Rinv_0_lt_compat in positive.
  clear - least most room positive one.
  nra.
Qed.

Lemma patch_number_range : 0 <= patch_number REALS d L design w <= 1 / 2.
Proof.
  apply (decimal_range 2); [lra | | apply counter_range].
  intros t Ht%walk_steps.
  lia.
Qed.

(** Step 5. The counter retraces the walk, and stops where the mask begins. *)
Lemma walk_is_read x p : (p <= r)%nat ->
  x i = patch_number REALS d L design w + mask REALS d L design p ->
  stack d (read_stage REALS d L design) x i = IZR (o + w p) * unit.
Proof.
  intros Hp loaded.
  unfold read_stage.
  rewrite stage_acts, loaded by exact Hi.
  unfold patch_number, mask.
  rewrite decimal_plus.
  replace (w p) with (w (Nat.min r p)) by now rewrite Nat.min_r.
  apply (readers_count unit r _ (fun t => o + w (Nat.min t p))%Z).
  - intros t step%walk_steps.
    destruct (Nat.ltb_spec t p).
    + rewrite !Nat.min_l by lia.
      assert (w (S t) - w t = -1 \/ w (S t) - w t = 0 \/ w (S t) - w t = 1)%Z
        as [E | [E | E]] by lia; rewrite E; simpl; lia.
    + rewrite !Nat.min_r by lia.
      assert (w (S t) - w t = -1 \/ w (S t) - w t = 0 \/ w (S t) - w t = 1)%Z
        as [E | [E | E]] by lia; rewrite E; simpl; lia.
  - intros t _.
    apply counter_range.
Qed.
End Walk.

(** ** An input on its way *)

Hypothesis deep : drops_park d L M design level.
Variables (k : nat -> nat -> nat) (X : sequence).
Hypothesis Hk : digits d L M k.
Hypothesis in_its_cell : forall j i, (j < L)%nat -> (i < d)%nat ->
  cell_start design (k j i) <= X j i <= cell_stop design (k j i).

(** The cell's patch a, and its place b. *)
Let a e := (nth_digit d k e / P)%nat.
Let b e := (nth_digit d k e mod P)%nat.

Lemma patch_and_place : within (across design) d0 a /\ within P d0 b.
Proof.
  pose proof (patches_cover _ _ Hdesign) as [_ cover].
  split; intros e He; rewrite Nat.mul_comm in He;
    destruct (two_digits L d e He) as (Hj & Hi & _);
    apply (two_digits (across design) P (nth_digit d k e));
    exact (Nat.lt_le_trans _ _ _ (Hk _ _ Hj Hi) cover).
Qed.

Let quantized j :=
  stack d (early_layers REALS d L M design) (fun i => X j i + 2 * INR j).
Let code e := INR (e / d) * (Q * Q) +
  (INR (a e) * INR (B ^ e) + Q * (INR (b e) * INR (B ^ e))).

(** Step 1. *)
Lemma after_quantizing j i : (j < L)%nat -> (i < d)%nat ->
  quantized j i = code (j * d + i).
Proof.
  intros Hj Hi.
  unfold quantized, early_layers.
  rewrite (sweeps_send _ _ _ _ _ _ j (k j i)); auto using cells_in_order.
  - unfold wanted, code, a, b, nth_digit.
    destruct (quotient_and_rest j d i Hi) as [-> ->].
    cbn [cell_piece value slope].
    reals.
    ring.
  - now apply deep.
  - cbn [cell_piece start stop].
    reals.
    specialize (in_its_cell j i Hj Hi).
    lra.
Qed.

(** Step 2. The residual connection counts the entry's own digits twice. *)
Lemma after_attending j i : (j < L)%nat -> (i < d)%nat ->
  attend d L [adding_head REALS L] quantized j i =
  (INR (token_total d L) + INR j) * Q * Q +
  Q * INR (address B d0 (j * d + i) b) + INR (address B d0 (j * d + i) a).
Proof.
  intros Hj Hi.
  rewrite adding_head_acts, after_quantizing by lia.
  rewrite (Sum_ext L _ (fun l => Sum d (fun i => code (l * d + i)))).
  2: { intros l Hl.
       apply Sum_ext.
       auto using after_quantizing. }
  rewrite <- Sum_by_tokens, !address_value by now apply entry_number.
  unfold code.
  rewrite !Sum_of_two, Sum_of_multiples, <- !numeral_Sum.
  rewrite (Sum_ext _ _ _ (fun e _ => Rmult_comm _ (Q * Q))), Sum_of_multiples.
  rewrite <- token_total_Sum, !plus_INR, !mult_INR.
  destruct (quotient_and_rest j d i Hi) as [-> _].
  ring.
Qed.

Lemma digit_network_on_a_cell q K j i :
  0 < q -> 0 < K -> (j < L)%nat -> (i < d)%nat ->
  forward d L (digit_network REALS d L M design level q K) X j i =
  clip_to K (q * IZR (level k j i)).
Proof.
  intros Hq HK Hj Hi.
  destruct patch_and_place as [Ha Hb].
  set (patch := numeral (across design) d0 a).
  set (place := numeral P d0 b).
  assert (Hpatch : (patch < across design ^ d0)%nat) by now apply numeral_below.
  assert (Hplace : (place < P ^ d0)%nat) by now apply numeral_below.
  pose proof (address_range _ j i patch (proj2 base_has_room) Hpatch) as range.
  rewrite digit_network_runs.
  fold quantized.
  pose proof (after_attending j i Hj Hi) as attended.
  rewrite <- (address_ext _ _ _ _ a (fun e => digit_of_numeral _ _ _ e Ha)),
    <- (address_ext _ _ _ _ b (fun e => digit_of_numeral _ _ _ e Hb))
    in attended.
  fold patch place (address_of d L design P j i place)
    (address_of d L design (across design) j i patch) in attended.
  set (x2 := attend _ _ _ _ j) in *.
  clearbody x2.
  unfold late_layers.
  rewrite !stack_app.
  (* Step 3. The place becomes a mask, and the patch's address stays. *)
  set (p := position P d0 b).
  pose proof (mask_range p) as Hmask.
  set (x3 := stack d _ x2).
  assert (masked : x3 i = INR j * Q +
    INR (address_of d L design (across design) j i patch) +
    mask REALS d L design p).
  { unfold x3.
    rewrite (sweeps_send _ _ _ _ _ _ j place); auto using masks_in_order.
    - unfold wanted.
      cbn [mask_piece start value slope].
      reals.
      rewrite (position_ext _ _ _ b (fun e => digit_of_numeral _ _ _ e Hb)).
      fold p.
      lra.
    - now apply deep.
    - cbn [mask_piece start stop].
      reals.
      lra. }
  (* Step 4. The address becomes the patch's number, and the mask stays. *)
  clearbody x3.
  set (x4 := stack d _ x3).
  set (w := walk d L M design level patch j i).
  assert (loaded :
    x4 i = patch_number REALS d L design w + mask REALS d L design p).
  { unfold x4.
    rewrite (sweeps_send _ _ _ _ _ _ j patch); auto using loads_in_order.
    - unfold wanted.
      cbn [load_piece start value slope].
      reals.
      fold w.
      lra.
    - now apply deep.
    - cbn [load_piece start stop].
      reals.
      lra. }
  (* Steps 5 and 6. *)
  clearbody x4.
  rewrite stack_cons.
  change (stack d [] ?x) with x.
  rewrite rescale_acts, (walk_is_read patch j i Hj Hi x4 p); try assumption.
  2: { pose proof (position_below P d0 b Hb).
       unfold path_steps.
       lia. }
  fold w.
  replace (w p) with (level k j i).
  { do 2 f_equal.
    rewrite plus_IZR.
    unfold counter_unit.
    rewrite raise_pow.
    reals.
    field.
    apply pow_nonzero.
    lra. }
  (* After p steps, the path is at the input's cell. *)
  apply (Hlevel k _ j i Hk (cell_digits _ _) Hj Hi).
  intros j' i' Hj' Hi'.
  pose proof (entry_number j' i' Hj' Hi').
  unfold as_matrix, cell_of, patch, p.
  rewrite digit_of_numeral, snake_visits by assumption.
  pose proof side_positive as [HP _].
  unfold a, b.
  rewrite <- Nat.div_mod by lia.
  unfold nth_digit.
  destruct (quotient_and_rest j' d i' Hi') as [-> ->].
  specialize (Hk j' i' Hj' Hi').
  lia.
Qed.
End Steps.
